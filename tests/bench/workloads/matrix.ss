(import (chezscheme))
(define size (string->number (car (command-line-arguments))))
(define (matrix n entry)
  (let ([rows (make-vector n #f)])
    (do ([i 0 (+ i 1)]) ((>= i n) rows)
      (let ([row (make-vector n 0)])
        (do ([j 0 (+ j 1)]) ((>= j n)) (vector-set! row j (entry i j)))
        (vector-set! rows i row)))))
(define (dot row b j k n sum)
  (if (= k n) sum (dot row b j (+ k 1) n (+ sum (* (vector-ref row k) (vector-ref (vector-ref b k) j))))))
(define (primes n)
  (let ([is-prime (make-vector n #t)])
    (let loop ([i 2] [count 0])
      (cond [(>= i n) count]
            [(vector-ref is-prime i)
             (do ([j (+ i i) (+ j i)]) ((>= j n)) (vector-set! is-prime j #f))
             (loop (+ i 1) (+ count 1))]
            [else (loop (+ i 1) count)]))))
(define (main n)
  (let* ([a (matrix n (lambda (i j) (remainder (+ (* i 7) (* j 3)) 10)))]
         [b (matrix n (lambda (i j) (remainder (+ i (* j 5)) 11)))]
         [c (matrix n (lambda (i j) (dot (vector-ref a i) b j 0 n 0)))])
    (let loop ([row 0] [h 0])
      (if (>= row n) h
          (let ([r (vector-ref c row)])
            (loop (+ row 1)
                  (remainder (+ (* h 31) (vector-ref r row) (primes (* (vector-ref r 0) 8))) 1000003)))))))
(display (main size)) (newline)
