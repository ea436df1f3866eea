(import (chezscheme))
(define size (string->number (car (command-line-arguments))))
(define (next s) (remainder (+ (* s 1021) 12345) 1048576))
(define-record-type tree (fields l k v r h) (sealed #t) (nongenerative))
(define (height t) (if t (tree-h t) 0))
(define (node l k v r) (let ([a (height l)] [b (height r)]) (make-tree l k v r (+ (if (> a b) a b) 1))))
(define (balance l k v r)
  (let ([lean (- (height l) (height r))])
    (cond [(> lean 1)
           (let ([ll (tree-l l)] [lk (tree-k l)] [lv (tree-v l)] [lr (tree-r l)])
             (if (>= (height ll) (height lr)) (node ll lk lv (node lr k v r))
                 (node (node ll lk lv (tree-l lr)) (tree-k lr) (tree-v lr) (node (tree-r lr) k v r))))]
          [(< lean -1)
           (let ([rl (tree-l r)] [rk (tree-k r)] [rv (tree-v r)] [rr (tree-r r)])
             (if (>= (height rr) (height rl)) (node (node l k v rl) rk rv rr)
                 (node (node l k v (tree-l rl)) (tree-k rl) (tree-v rl) (node (tree-r rl) rk rv rr))))]
          [else (node l k v r)])))
(define (insert t key value)
  (if (not t) (node #f key value #f)
      (let ([l (tree-l t)] [k (tree-k t)] [v (tree-v t)] [r (tree-r t)])
        (cond [(< key k) (balance (insert l key value) k v r)]
              [(> key k) (balance l k v (insert r key value))]
              [else (make-tree l k value r (tree-h t))]))))
(define (hash t h)
  (if (not t) h
      (hash (tree-r t) (remainder (+ (* (hash (tree-l t) h) 31) (tree-k t) (tree-v t)) 1000003))))
(define (grow t s left) (if (= left 0) t (grow (insert t (remainder s 50000) left) (next s) (- left 1))))
(display (hash (grow #f 1 size) 0)) (newline)
