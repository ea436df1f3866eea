(import (except (chezscheme) compile))
(define size (string->number (car (command-line-arguments))))
(define (next s) (remainder (+ (* s 1021) 12345) 1048576))
(define (compile depth s)
  (if (= depth 0) (if (= (remainder s 3) 0) (lambda (x) s) (lambda (x) x))
      (let* ([f (compile (- depth 1) (next s))] [g (compile (- depth 1) (next (+ s 7)))]
             [choice (remainder (quotient s 16) 4)])
        (cond [(= choice 0) (lambda (x) (remainder (+ (f x) (g x)) 65521))]
              [(= choice 1) (lambda (x) (remainder (+ (* (f x) 3) (g x)) 65521))]
              [(= choice 2) (lambda (x) (f (g x)))]
              [else (lambda (x) (+ (quotient (f (+ x 1)) 2) (quotient (g x) 2)))]))))
(define (fold step acc i n) (if (= i n) acc (fold step (step acc i) (+ i 1) n)))
(define (main n)
  (fold (lambda (h k)
          (let ([f (compile 6 (next k))])
            (fold (lambda (acc x) (remainder (+ acc (f x)) 1000003)) h 0 100)))
        0 0 n))
(display (main size)) (newline)
